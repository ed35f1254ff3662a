# $(call unpack_package,NAME,FOLDER): a Debian package that is unpacked and never installed.
# Lists of its own need no root to be fresh.
OWN_APT = -o Dir::State::Lists=$(abspath $2.apt) -o Dir::Cache=$(abspath $2.apt) \
	-o APT::Sandbox::User=$$(id -un)
define unpack_package
	rm -rf $2.apt $2
	mkdir -p $2.apt/partial
	apt-get -qq $(OWN_APT) update
	cd $2.apt && apt-get -qq $(OWN_APT) download $1
	dpkg-deb --extract $2.apt/*.deb $2
	rm -rf $2.apt
endef
