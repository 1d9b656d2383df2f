"""An analysis as sentences, tables, figures and pages."""
