"""What a field is made of, and the readers that several fields share."""
