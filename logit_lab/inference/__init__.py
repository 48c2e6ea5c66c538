"""What a fitted model says, as numbers: coefficients, tests, marginal effects, diagnostics."""
