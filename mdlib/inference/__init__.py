"""From a fit, or from several, to standard errors, tests and a choice of model."""
