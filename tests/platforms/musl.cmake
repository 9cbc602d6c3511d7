# Zig calls the C library libc.so, where a musllinux wheel must use the name that Alpine gives it.
cmake_language(DEFER CALL add_custom_command TARGET _core POST_BUILD
  COMMAND patchelf --replace-needed libc.so libc.musl-x86_64.so.1 $<TARGET_FILE:_core>)
