"""What a stack update would do: compares two expanded templates. Nothing here calls AWS."""
