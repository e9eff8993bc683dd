# `cpack` in the build folder makes wavescale_VERSION_ARCH.deb.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wavescale project")
set(CPACK_PACKAGE_DESCRIPTION "It measures, compresses and replays the load of MPI programs, on real and simulated machines.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# To start real ranks, and to build on the codec or link the probe.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin | mpich")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libdw-dev, libfmt-dev, libhwy-dev, libpapi-dev, libsimgrid-dev, libxxhash-dev, pkg-config")
include(CPack)
