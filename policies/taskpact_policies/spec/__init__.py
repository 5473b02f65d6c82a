"""Specs: finding them, reading them and naming them by digest."""
