{# The closing summary of a build that has reached the last mart. #}
{% macro silic_summary(results) %}
    {%- set failures = results | selectattr('status', 'in', ['error', 'fail']) | list -%}
    {%- for result in results if result.node.name == 'silic_build' and result.status == 'success' and not failures -%}
        {%- set home = result.node.database ~ '.' ~ result.node.schema -%}
        {%- set prefix = silic.silic_name(result.node.database) ~ '.' ~ silic.silic_name(result.node.schema) -%}
        {%- set build = run_query('select * from ' ~ result.node.relation_name).rows[0] -%}
        {%- set count_by = 'select {0}, count(*) from {1}.{2} group by {0} order by 2 desc, 1' -%}
        {%- set lines = [''] -%}
        {%- if 'silic_synthetic_trips' in fromjson(build['settings'])['trips'] -%}
            {%- do lines.append('This is the demo: its people are synthetic. Set silic_trips (--trips) to use your own.') -%}
        {%- endif -%}
        {%- do lines.append('People    {:,}'.format(build['n_people']) ~ silic.silic_counts(count_by.format('status', prefix, 'person_attributes'))) -%}
        {%- do lines.append('Trips     {:,}'.format(build['n_trips'])) -%}
        {%- do lines.append('Problems  {:,}'.format(build['n_problems']) ~ silic.silic_counts(count_by.format('reason', prefix, 'input_problems'))) -%}
        {%- if build['n_unconverged'] -%}
            {%- do lines.append('Fits      {:,} did not converge; raise silic_max_iterations.'.format(build['n_unconverged'])) -%}
        {%- endif -%}
        {%- do lines.extend([
            'Model     ' ~ build['model_version'] ~ '. Its predictions are uncertain: sum the probabilities, do not count the classes.',
            'Tables    trips_enriched, person_attributes, person_features, person_rewards, activity_hours, input_problems',
            '          in ' ~ target.get('path', home) ~ ', schema ' ~ result.node.schema,
            'Try       select dest_purpose, count(*) as trips, avg(p_age_band_65_plus) as share_65_plus',
            '          from trips_enriched group by dest_purpose order by trips desc;',
            '',
        ]) -%}
        {%- do print(lines | join('\n')) -%}
    {%- endfor -%}
{% endmacro %}


{% macro silic_counts(query) %}
    {%- set parts = [] -%}
    {%- for name, count in run_query(query).rows -%}
        {%- do parts.append('{:,} {}'.format(count, name)) -%}
    {%- endfor -%}
    {{- return(' (' ~ parts | join(', ') ~ ')' if parts else '') -}}
{% endmacro %}
