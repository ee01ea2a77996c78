# SPDX-License-Identifier: GPL-2.0-or-later
# rpmbuild -tb berth-VERSION.tar.gz --define 'slurm_build DIR'
# DIR is the folder in which the source of the installed Slurm was configured.

%{!?slurm_package: %global slurm_package slurm}
%{!?slurm_release: %global slurm_release %(rpm -q --qf '%%{VERSION}-%%{RELEASE}' %{slurm_package} | grep -v ' ' || echo unknown)}
%bcond_without check
%global plugindir %{_prefix}/lib/berth

# Slurm's commands load the plugins too, and lack the controller's functions.
%undefine _hardened_build
%undefine _strict_symbol_defs_build
# Otherwise the command would hold back a new release of Slurm.
%global __requires_exclude ^libslurm\\.so
%global __provides_exclude_from ^%{plugindir}/

Name: berth
Version: 0.1.0
Release: 1.slurm%(echo '%{slurm_release}' | tr - .)
Summary: Select plugins for Slurm: the command and the manual
License: GPL-2.0-or-later
Packager: Berth maintainers <maintainers@users.noreply.project.example>
Source0: berth-%{version}.tar.gz

BuildRequires: gcc make
BuildRequires: pkgconfig(expat) pkgconfig(jansson) pkgconfig(zlib)
%if %{with check}
BuildRequires: pkgconfig(check) >= 0.13
%endif
BuildRequires: %{slurm_package}-devel = %{slurm_release}
BuildRequires: %{slurm_package}-slurmctld = %{slurm_release}
Requires: berth-drop-in%{?_isa} = %{version}-%{release}

%description
Berth is a suite of select plugins for an unmodified Slurm. The berth command
compares them with stock on a private copy of a cluster, and checks an
installation.

%package drop-in
Summary: Select plugins for Slurm: the drop-in and the shadow

%description drop-in
These take the place of select/cons_tres, or watch it. They do nothing until
PluginDir in slurm.conf names their folder. After an upgrade of Slurm they stand
aside for stock, until they are built again. Removing the package leaves the
folders, because Slurm cannot run without every folder of PluginDir.

%package plugins
Summary: Select plugins for Slurm that are selected by name
Requires: berth-drop-in%{?_isa} = %{version}-%{release}
Requires: %{slurm_package}%{?_isa} = %{slurm_release}

%description plugins
select/berth_cons_tres and select/berth_torus. A controller that names one cannot
start without it, so this package holds Slurm at one version.

%package alps
Summary: Select plugin for Slurm on Cray ALPS
Requires: berth-plugins%{?_isa} = %{version}-%{release}

%description alps
This plugin mirrors each of Slurm's allocations as a Cray ALPS reservation.

%package libs
Summary: Library that places jobs on the nodes of a cluster

%description libs
The logic of Berth's select plugins, with no Slurm in it.

%package devel
Summary: Headers of libberth
Requires: berth-libs%{?_isa} = %{version}-%{release}

%description devel
The headers and the pkg-config file of libberth.

%prep
%{!?slurm_build: %{error:name Slurm's configured source with --define 'slurm_build DIR'}}
%autosetup

%build
%configure --with-slurm-build='%{slurm_build}'
%make_build check-build-id
%make_build

%check
%if %{with check}
%make_build check-unit
%endif

%install
%make_install
rm %{buildroot}%{_libdir}/*.la
mkdir -p %{buildroot}%{plugindir}/cons %{buildroot}%{plugindir}/named \
	%{buildroot}%{plugindir}/shadow %{buildroot}%{plugindir}/torus %{buildroot}%{plugindir}/alps
# Otherwise dnf --allowerasing would remove these to upgrade Slurm.
mkdir -p %{buildroot}%{_sysconfdir}/dnf/protected.d
printf '%%s\n' berth-plugins berth-alps >%{buildroot}%{_sysconfdir}/dnf/protected.d/berth-plugins.conf

# rpm never removes a folder that holds a file of no package's.
%post drop-in
for plugin in cons named shadow torus alps; do
	echo 'While PluginDir in slurm.conf names this folder, Slurm cannot run without it.' \
		>"%{plugindir}/$plugin/KEEP-THIS-FOLDER"
done

# This only tells. The plugins themselves stand aside, from the moment that Slurm's files change.
%triggerin drop-in -- %{slurm_package} > %{slurm_release}, %{slurm_package} < %{slurm_release}
{
	echo "Berth was built for Slurm %{slurm_release}, and another is now installed."
	echo "From its next start slurmctld runs stock select/cons_tres, and keeps its jobs,"
	echo "unless its binaries are unchanged; berth doctor tells."
	echo "To have Berth back, build and install its packages again, and restart slurmctld."
} >&2

%post libs -p /sbin/ldconfig
%postun libs -p /sbin/ldconfig

%files
%{_bindir}/*
%{plugindir}/try/
%{_datadir}/bash-completion/
%{_datadir}/doc/berth/
%{_mandir}/man*/*

%files drop-in
%license COPYING
%dir %{plugindir}
%dir %{plugindir}/alps
%dir %{plugindir}/named
%dir %{plugindir}/torus
%{plugindir}/cons/
%{plugindir}/shadow/

%files plugins
%config(noreplace) %{_sysconfdir}/dnf/protected.d/berth-plugins.conf
%{plugindir}/named/
%{plugindir}/torus/

%files alps
%{plugindir}/alps/

%files libs
%license COPYING
%{_libdir}/libberth.so.*

%files devel
%{_includedir}/berth/
%{_libdir}/libberth.so
%{_libdir}/pkgconfig/berth.pc
