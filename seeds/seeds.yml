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

  - name: silic_synthetic_trips
    description: The demo's trips, from `silic simulate --people 200`. Nobody in it is real.
    config: &demo
      enabled: >-
        {{ (target.profile_name == 'silic' and not (var('silic_trips', none) or var('silic_points', none))) | as_bool }}
  - name: silic_synthetic_points
    description: The demo's GPS points, of other synthetic people.
    config: *demo
  - name: silic_synthetic_persons
    description: The demo's synthetic people.
    config: *demo
  - name: silic_synthetic_zones
    description: The demo's synthetic zones.
    config: *demo
