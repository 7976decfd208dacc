"""What can be learned about any Fit: influence, tuning, bias and variance, breakdown."""
