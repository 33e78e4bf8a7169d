"""What each part of the report says. Its wording is in the template of the same name."""
