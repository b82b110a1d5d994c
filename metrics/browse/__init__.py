"""The page that shows the systems' responses side by side (Table 9 of Song et al. 2019)."""
