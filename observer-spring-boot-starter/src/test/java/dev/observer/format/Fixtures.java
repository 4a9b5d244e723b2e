package dev.observer.format;

import dev.observer.support.MysqlServer;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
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
        String dump =
                new ClassPathResource("formats/mysql-" + format + ".sql").getContentAsString(StandardCharsets.UTF_8);
        // MySQL has another name for the same collation.
        String script = server.isMariadb() ? dump : dump.replace("utf8mb4_nopad_bin", "utf8mb4_0900_bin");
        new JdbcTemplate(new DriverManagerDataSource(server.url("") + "&allowMultiQueries=true"))
                .execute("SET sql_log_bin = 0;\n" + script
                        // A restore would empty the log. This makes it the database that an upgrade finds.
                        + "UPDATE meta SET created = (SELECT unix_timestamp(create_time) FROM information_schema.tables"
                        + " WHERE table_schema = database() AND table_name = 'meta')");
    }

    static void loadSqlite(SqliteDatabase database, int format) throws IOException {
        Files.write(
                database.file("app.db"),
                new ClassPathResource("formats/sqlite-" + format + ".sqlite").getContentAsByteArray());
    }

    static void loadPostgres(TestDatabase database, int format) throws IOException {
        database.execute(
                new ClassPathResource("formats/postgres-" + format + ".sql").getContentAsString(StandardCharsets.UTF_8),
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
        if (format >= 2) {
            database.execute(
                    "DELETE FROM observer.origin",
                    "INSERT INTO observer.origin SELECT * FROM observer.present_origin()");
        }
    }
}
