{{ silic.silic_enriched('silic_point_rows') }}
