# Throwaway database servers on loopback. They stop when the calling script exits.
SERVERS=$(mktemp -d)
chmod 755 "$SERVERS"
STOPS=()
trap 'for stop in "${STOPS[@]}"; do $stop || true; done; rm -rf "$SERVERS"' EXIT

install_packages() {
  local packages=("$@")
  if [ "$(dpkg-query -W -f='${Status}\n' "${packages[@]}" 2>/dev/null | grep -c 'ok installed')" != "${#packages[@]}" ]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}"
  fi
}

install_servers() { install_packages sqlite3 postgresql pgbouncer mariadb-server openssl chromium chromium-driver; }

free_port() {
  local port=$((20000 + RANDOM % 10000))
  while (exec 3<>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do port=$((port + 1)); done
  echo "$port"
}

as_nobody() { (cd / && runuser -u nobody -- "$@"); }

stop_postgres() { as_nobody "$1/pg_ctl" -D "$2" -m immediate stop >/dev/null; }

# Takes the programs' folder, a data folder, and the variable that gets the URL.
# The time zone is one that the JVM is unlikely to share.
run_postgres() {
  local bin=$1 data=$2 variable=$3 port
  port=$(free_port)
  install -d -o nobody "$data"
  as_nobody "$bin/initdb" -D "$data" -U postgres -A trust -E UTF8 --no-locale --no-sync >/dev/null
  STOPS+=("stop_postgres $bin $data")
  as_nobody "$bin/pg_ctl" -D "$data" -l "$data/log" -w start \
    -o "-h 127.0.0.1 -p $port -k '' -c fsync=off -c timezone=Asia/Kathmandu" >/dev/null
  export "$variable=jdbc:postgresql://127.0.0.1:$port/postgres?user=postgres"
}

# PG_BIN names another installation than Debian's.
start_postgres() {
  PG_BIN=${PG_BIN:-$(ls -d /usr/lib/postgresql/*/bin | sort -V | tail -n 1)}
  run_postgres "$PG_BIN" "$SERVERS/postgres" OBSERVER_TEST_POSTGRES_URL
  export PATH="$PG_BIN:$PATH:/usr/sbin"
}

# For what Debian's version lacks. PG_18_BIN names an installation to use instead of conda-forge's.
start_postgres_18() {
  if [ -z "${PG_18_BIN:-}" ]; then
    micromamba create -y -q -p "$SERVERS/programs-18" -c conda-forge postgresql=18
    PG_18_BIN=$SERVERS/programs-18/bin
  fi
  run_postgres "$PG_18_BIN" "$SERVERS/postgres-18" OBSERVER_TEST_POSTGRES_18_URL
}

stop_mariadb() { mariadb-admin --no-defaults --socket="$SERVERS/mariadb/socket" shutdown; }

start_mariadb() {
  local port data=$SERVERS/mariadb
  port=$(free_port)
  # A server that starts deletes the temporary tables in its tmpdir, which can crash another that shares it.
  install -d -o nobody "$data" "$data-tmp"
  as_nobody mariadb-install-db --no-defaults --datadir="$data" --auth-root-authentication-method=normal \
    --tmpdir="$data-tmp" --skip-test-db >/dev/null
  as_nobody /usr/sbin/mariadbd --no-defaults --datadir="$data" --socket="$data/socket" --bind-address=127.0.0.1 \
    --port="$port" --default-time-zone=+09:00 --innodb-flush-log-at-trx-commit=0 --max-connections=300 \
    --tmpdir="$data-tmp" --log-bin=binlog --binlog-format=ROW --binlog-row-metadata=FULL >"$SERVERS/mariadb.log" 2>&1 &
  STOPS+=(stop_mariadb)
  for _ in $(seq 120); do
    if mariadb-admin --no-defaults --socket="$data/socket" ping >/dev/null 2>&1; then
      export OBSERVER_TEST_MYSQL_URL="jdbc:mariadb://127.0.0.1:$port/?user=root" PATH="$PATH:/usr/sbin"
      return
    fi
    sleep 0.5
  done
  cat "$SERVERS/mariadb.log"
  return 1
}

stop_mysql() { kill -9 "$(cat "$SERVERS/mysql/pid")"; }

# Takes MariaDB's place in the tests. MYSQL_HOME names an installation to use instead of conda-forge's.
start_mysql() {
  local port data=$SERVERS/mysql
  if [ -z "${MYSQL_HOME:-}" ]; then
    MYSQL_HOME=$SERVERS/programs-mysql
    micromamba create -y -q -p "$MYSQL_HOME" -c conda-forge mysql-server=8.4
  fi
  port=$(free_port)
  install -d -o nobody "$data"
  local server=("$MYSQL_HOME/bin/mysqld" --no-defaults --datadir="$data/data" --tmpdir="$data")
  as_nobody "${server[@]}" --initialize-insecure --log-error="$data/log"
  as_nobody "${server[@]}" --daemonize --log-error="$data/log" --pid-file="$data/pid" --socket="$data/socket" \
    --bind-address=127.0.0.1 --port="$port" --mysqlx=OFF --default-time-zone=+09:00 --max-connections=300 \
    --innodb-flush-log-at-trx-commit=0 --sync-binlog=0 --binlog-row-metadata=FULL >/dev/null || { cat "$data/log"; return 1; }
  STOPS+=(stop_mysql)
  export OBSERVER_TEST_MYSQL_URL="jdbc:mysql://127.0.0.1:$port/?user=root" OBSERVER_TEST_MYSQLD=$MYSQL_HOME/bin/mysqld
}
