"""Cutting long recordings into beats or cycles."""
