"""What is to be predicted, and how predictions of it are calibrated, decided and scored."""
