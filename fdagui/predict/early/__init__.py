"""How soon a curve gives its class away (Saporta, section 4)."""
