"""What must hold of an import, whatever faults strike."""
