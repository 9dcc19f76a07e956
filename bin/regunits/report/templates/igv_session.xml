<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<Session version="8"{{ {"genome": assembly, "locus": locus or none}|xmlattr }}>
  <Resources>
{% for track in tracks %}
    <Resource path="{{ track.path }}"/>
{% endfor %}
  </Resources>
  <Panel name="DataPanel">
{% for track in tracks %}
    <Track id="{{ track.path }}" name="{{ track.path.rpartition('/')[2].rpartition('.')[0] }}"{{ track.attributes|xmlattr }}>
{% if track.top %}
      <DataRange minimum="0.0" baseline="0.0" maximum="{{ track.top }}" type="LINEAR"/>
{% endif %}
    </Track>
{% endfor %}
  </Panel>
</Session>
