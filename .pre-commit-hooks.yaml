# fewhue uses every core itself, so the hooks run as one process.
- id: fewhue
  name: fewhue
  description: Compress PNG and GIF files in place.
  entry: fewhue compress --in-place
  language: python
  files: (?i)\.(a?png|gif)$
  require_serial: true

- id: fewhue-check
  name: fewhue-check
  description: Fail if a PNG or GIF file would shrink by a worthwhile amount.
  entry: fewhue compress --check
  language: python
  files: (?i)\.(a?png|gif)$
  require_serial: true
