{# The whole-number features of a day, each an aggregate over the CTE `counted` in int_silic__days.

   The attribute model reads every column that starts with trips_to_, trips_by_, departures_,
   seconds_at_ or second_of_, once it has been retrained. #}
{% macro silic_day_features() %}
    {%- set count_if = 'count(case when {} then 1 end)' -%}
    {%- set escort = "own_dest_purpose = 'escort' and second between {} and {}" -%}
    {%- set features = {
        'n_trips': 'count(own_second)',
        'n_inferred_trips': count_if.format("is_inferred and own_dest_purpose != 'home'"),
        'first_activity': 'min(case when second >= %s then number_and_origin end) %% 8' % silic.silic_day_start(),
        'second_of_first_departure': 'min(own_second)',
        'second_of_last_departure': 'max(own_second)',
        'second_of_going_to_work': 'min(case when dest_activity = 1 then own_second end)',
        'second_of_leaving_work': 'max(case when previous_activity = 1 then own_second end)',
        'departures_to_escort_early': count_if.format(escort.format(6 * 3600, 9 * 3600 + 1800)),
        'departures_to_escort_late': count_if.format(escort.format(14 * 3600, 18 * 3600)),
        'departures_during_work': count_if.format("own_dest_purpose = 'work' and previous_activity = 1"),
        'n_timed_trips': 'count(own_travel_seconds)',
        'travel_seconds': 'sum(own_travel_seconds)',
        'commute_seconds': 'max(case when is_commute then own_travel_seconds end)',
        'n_measured_trips': 'count(own_metres)',
        'longest_metres': 'max(own_metres)',
        'commute_metres': 'max(case when is_commute then own_metres end)',
    } -%}
    {%- for purpose in silic.silic_purposes() -%}
        {%- set is_there = "own_dest_purpose = '" ~ purpose ~ "'" -%}
        {%- do features.update({
            'trips_to_' ~ purpose: count_if.format(is_there),
            'seconds_at_' ~ purpose: 'sum(case when ' ~ is_there ~ ' then stay_seconds else 0 end)',
        }) -%}
    {%- endfor -%}
    {%- for mode in silic.silic_modes() -%}
        {%- do features.update({'trips_by_' ~ mode: count_if.format("own_mode = '" ~ mode ~ "'")}) -%}
    {%- endfor -%}
    {%- for start, end in [(3, 6), (6, 9), (9, 12), (12, 15), (15, 18), (18, 21), (21, 27)] -%}
        {%- set is_then = 'second between {} and {}'.format(start * 3600, end * 3600 - 1) -%}
        {%- do features.update({'departures_from_' ~ start: count_if.format(is_then)}) -%}
    {%- endfor -%}
    {{- return(features) -}}
{% endmacro %}
