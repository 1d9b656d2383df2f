"""scikit-learn estimators over the same mathematics as the workflow."""
