"""Store scikit-learn's fitted estimators as plain arrays, which predict the same in any release."""
