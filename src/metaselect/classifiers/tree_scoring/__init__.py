"""Scoring many rows at once with the trees that LightGBM or XGBoost has grown."""
