kernscope_viewer_part(window PUBLIC kernscope_tracks
  PRIVATE kernscope_host kernscope_panels kernscope_contrast_views kernscope_import
          kernscope_report kernscope_sweep)
qt_add_resources(kernscope_window example PREFIX / FILES example.kscope.gz)
