"""What every package may use: errors, names, limits and the terminal. No numerics."""
