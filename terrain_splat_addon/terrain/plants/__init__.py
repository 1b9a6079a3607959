"""Plants and props: what they are and where they stand."""
