"""`faces`: what each face of each die is worth to a metric."""
