{# The attributes, each with a list of its classes: their `name` and probability `column`. #}
{% macro silic_attributes() %}
    {{- return(silic.silic_fact('attributes')) -}}
{% endmacro %}


{# What a build adds to a person's row and to each of their trips, after `status`. #}
{% macro silic_prediction_columns() %}
    {%- set attributes = silic.silic_attributes() -%}
    {%- set columns = ['n_days', 'method', 'model_version'] -%}
    {%- for attribute in attributes -%}
        {%- do columns.append('predicted_' ~ attribute) -%}
    {%- endfor -%}
    {%- for classes in attributes.values() -%}
        {%- do columns.extend(classes | map(attribute='column')) -%}
    {%- endfor -%}
    {{- return(columns) -}}
{% endmacro %}


{# In the order of their codes, which is also the order in which they win a tie. #}
{% macro silic_activities() %}
    {{- return(['home', 'work', 'education', 'errand', 'leisure']) -}}
{% endmacro %}


{% macro silic_purposes() %}
    {{- return([
        'home', 'work', 'school', 'escort', 'personal_business', 'medical', 'change_mode',
        'shopping', 'meal', 'social', 'recreation', 'other',
    ]) -}}
{% endmacro %}


{% macro silic_modes() %}
    {{- return(['car', 'walk', 'bike', 'transit', 'school_bus', 'other']) -}}
{% endmacro %}


{# The numeric context columns, each with its largest possible value. #}
{% macro silic_context_limits() %}
    {{- return({
        'population_density': 10 ** 7,
        'housing_density': 10 ** 7,
        'transit_distance_m': 10 ** 7,
        'network_density': 10 ** 4,
        'residential_share': 1,
        'commercial_share': 1,
        'educational_share': 1,
        'recreational_share': 1,
    }) -}}
{% endmacro %}


{% macro silic_context_columns() %}
    {{- return(['urban'] + silic.silic_context_limits() | list + ['housing_type']) -}}
{% endmacro %}


{# The paper's table 5, as columns of int_silic__features. #}
{% macro silic_feature_columns() %}
    {{- return([
        'mean_trip_miles', 'std_trip_miles', 'mean_trips_per_day', 'std_trips_per_day',
        'mean_travel_minutes', 'std_travel_minutes', 'destination_entropy',
        'work_trip_share', 'school_trip_share', 'shopping_trip_share',
        'social_recreation_trip_share', 'errand_trip_share', 'escort_trip_share',
        'first_departure_hour', 'last_departure_hour', 'home_hours', 'work_hours',
    ]) -}}
{% endmacro %}
