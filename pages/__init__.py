"""The app's pages. Each is a guard, widgets, a call into `logit_lab`, and rendering."""
