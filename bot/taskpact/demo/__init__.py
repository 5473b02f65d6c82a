"""The bundled demo: a shop, and a scripted model that works on it."""
