"""What an update does to one resource, and to the values that it gives to others."""
