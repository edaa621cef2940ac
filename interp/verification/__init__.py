"""`verify`: each model in turn plays the real world, and a spec's forecast of it is scored."""
