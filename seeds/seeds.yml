seeds:
  - name: silic_terms
    description: >
      The words that are understood as a purpose, a mode or a housing type, in any letter case and
      with any punctuation. The settings `purposes` and `modes` add to them and win over them.
  - name: silic_activities
    description: The activity of each purpose, as in appendix A.2 of the paper.
  - name: silic_places
    description: The purpose of each category of OpenStreetMap and Overture. Other places are dropped.
  - name: silic_attributes
    description: The attributes and their classes, in the order of their columns.
