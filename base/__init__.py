"""What every layer needs: errors, RDF terms, settings, partitions and progress."""
