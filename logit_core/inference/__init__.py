"""Information matrices, separation, Firth's fit and the Laplace evidence."""
