# shellcheck shell=sh disable=SC2034 # for the scripts that follow
# With these options apt knows only what is installed. It then needs no network, works although a
# source is broken, and cannot bring in a substitute for a package that is removed.

no_sources='-oDir::Etc::SourceList=/dev/null -oDir::Etc::SourceParts=/dev/null -oAPT::Default-Release=
    -oDir::Cache::pkgcache= -oDir::Cache::srcpkgcache= -oAPT::Get::AutomaticRemove=false -oAPT::Get::Purge=false'
