"""Which algorithms add most to a blend for their time, learnt from a study's predictions."""
