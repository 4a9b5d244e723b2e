package dev.observer.format;

import dev.observer.support.MysqlServer;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Map;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The databases that each stored format left behind. {@link FixtureWriter} makes those of a new format. */
final class Fixtures {

    /** The log names its tables' database. */
    static final String MYSQL_DATABASE = "shop";

    static final String FROM_MYSQL = "CREATE TABLE from_mysql (id INTEGER PRIMARY KEY)";

    private Fixtures() {}

    /** The server's binary log lacks the fixture's place, so a gap follows what is stored. */
    static void loadMysql(MysqlServer server, int format) throws IOException {
        loadMysql(server, "mysql-" + format);
    }

    private static void loadMysql(MysqlServer server, String name) throws IOException {
        String dump = script(name);
        // MySQL has another name for the same collation.
        String script = server.isMariadb() ? dump : dump.replace("utf8mb4_nopad_bin", "utf8mb4_0900_bin");
        new JdbcTemplate(new DriverManagerDataSource(server.url("") + "&allowMultiQueries=true"))
                .execute("SET sql_log_bin = 0;\n" + script
                        // A restore would empty the log. This makes it the database that an upgrade finds.
                        + "UPDATE meta SET created = (SELECT unix_timestamp(create_time) FROM information_schema.tables"
                        + " WHERE table_schema = database() AND table_name = 'meta')");
    }

    /** Also has the relay go on from the present end of the binary log. */
    static void loadMysqlWithoutGap(MysqlServer server, String name) throws IOException {
        loadMysql(server, name);
        JdbcTemplate own = server.admin(MYSQL_DATABASE + "_observer");
        boolean mariadb = server.isMariadb();
        Map<String, Object> end = own.queryForMap(mariadb ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS");
        String position = "file=" + end.get("File") + "&offset=" + end.get("Position") + "&server="
                + own.queryForObject(mariadb ? "SELECT @@server_id" : "SELECT @@server_uuid", String.class);
        own.batchUpdate(
                "SET sql_log_bin = 0",
                "UPDATE meta SET place = '" + position + "'",
                "UPDATE observer_log SET place = '" + position + "'");
    }

    static void loadSqlite(SqliteDatabase database, int format) throws IOException {
        loadSqlite(database, "sqlite-" + format);
    }

    static void loadSqlite(SqliteDatabase database, String name) throws IOException {
        Files.write(
                database.file("app.db"), new ClassPathResource("formats/" + name + ".sqlite").getContentAsByteArray());
    }

    static void loadPostgres(TestDatabase database, int format) throws IOException {
        loadPostgres(database, "postgres-" + format, format >= 2);
    }

    /** Also fits the triggers to the new OIDs, and takes back the gap that this logs. */
    static void loadPostgresWithoutGap(TestDatabase database, String name) throws IOException {
        loadPostgres(database, name, true);
        database.execute("""
                DO $$ BEGIN
                    PERFORM observer.mend_all();
                    DELETE FROM observer.log WHERE kind = 'G' AND xid = pg_current_xact_id()::text::bigint;
                END $$""");
    }

    private static String script(String name) throws IOException {
        return new ClassPathResource("formats/" + name + ".sql").getContentAsString(StandardCharsets.UTF_8);
    }

    private static void loadPostgres(TestDatabase database, String name, boolean hasOrigin) throws IOException {
        database.execute(
                script(name),
                // A restore would empty the log. These make it the database that an upgrade finds, but for the OIDs:
                // the server's transaction ids must have passed those that the fixture's log and cursors name.
                """
                DO $$ DECLARE newest bigint := (SELECT max(xid) FROM observer.log); BEGIN
                    WHILE pg_current_xact_id()::text::bigint <= newest LOOP
                        COMMIT;
                    END LOOP;
                END $$""",
                "UPDATE observer.tick SET snapshot = pg_current_snapshot()",
                "UPDATE observer.meta SET marker = (SELECT xmin::text FROM observer.marker)");
        if (hasOrigin) {
            database.execute(
                    "DELETE FROM observer.origin",
                    "INSERT INTO observer.origin SELECT * FROM observer.present_origin()");
        }
    }
}
