"""What users pass, turned into rows and label codes. Input errors are raised here."""
