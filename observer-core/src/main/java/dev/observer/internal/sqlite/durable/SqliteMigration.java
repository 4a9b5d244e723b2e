package dev.observer.internal.sqlite.durable;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.state.ClaimConversion;
import dev.observer.internal.state.Migration;
import dev.observer.internal.state.Migrator;
import dev.observer.internal.state.OwnSchema;
import dev.observer.internal.support.ConfigurationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** Makes or upgrades Observer's tables in one transaction: the caller's, if that has the write lock, or else its own. */
public final class SqliteMigration implements Migration {

    static final String SUBJECT = "The log in the database file";

    private static final Pattern DONE_ALREADY = Pattern.compile("\\((duplicate column name|no such column):");
    private static final Pattern BROKEN_ELSEWHERE = Pattern.compile("\\(error in (view|trigger|table|index) ");

    private final SqliteSchema schema;
    private final RawConnection sql;

    public SqliteMigration(SqliteSchema schema, RawConnection sql) {
        this.schema = schema;
        this.sql = sql;
    }

    @Override
    public String subject() {
        return SUBJECT;
    }

    @Override
    public OwnSchema schema() {
        return schema;
    }

    @Override
    public Connection connection() {
        return sql.connection();
    }

    @Override
    public Stored stored() throws SQLException {
        Names names = schema.names();
        Set<String> present = new HashSet<>();
        for (RawConnection.Values table : sql.query("SELECT name, sql FROM main.sqlite_master WHERE type = 'table'")) {
            String name = SqlText.fold(table.text(0));
            if (names.stored().contains(name) && !table.text(1).contains(Names.MARK)) {
                throw new ConfigurationException(
                        "observer.prefix is \"" + names.prefix() + "\", but the database has a table \"" + table.text(0)
                                + "\" of its own.",
                        "Choose another prefix.");
            }
            present.add(name);
        }
        int format = !present.contains(names.prefix() + "_meta")
                ? 0
                : (int) sql.query("SELECT coalesce(max(format), 0) FROM " + schema.table("meta"))
                        .get(0)
                        .number(0);
        return new Stored(format, format >= Migrator.FORMAT && present.containsAll(schema.tables()));
    }

    @Override
    public <T> T exclusively(SqlFunction<Stored, T> work) throws SQLException {
        return sql.inTransaction()
                ? work.apply(stored())
                : sql.transaction("BEGIN IMMEDIATE", () -> work.apply(stored()));
    }

    @Override
    public void runScripts() throws SQLException {
        QuotedStrings.keepDuring(sql, this::runStatements);
    }

    private void runStatements() throws SQLException {
        for (SqlStatement statement : schema.statements()) {
            try {
                run(statement.text());
            } catch (SQLException failure) {
                if (!statement.verb().equals("alter") || !says(failure, DONE_ALREADY)) {
                    throw failure;
                }
            }
        }
    }

    private void run(String statement) throws SQLException {
        try {
            sql.run(statement);
        } catch (SQLException failure) {
            if (!says(failure, BROKEN_ELSEWHERE)) {
                throw failure;
            }
            // Renaming a column checks the whole schema, in which the application may have a view on a table that has
            // gone.
            sql.run("PRAGMA writable_schema = ON");
            Cleanup.run(() -> sql.run(statement), () -> sql.run("PRAGMA writable_schema = OFF"));
        }
    }

    private static boolean says(SQLException failure, Pattern pattern) {
        return pattern.matcher(String.valueOf(failure.getMessage())).find();
    }

    @Override
    public void convertOwnRows() throws SQLException {
        ClaimConversion.run(connection(), schema);
        sql.run("UPDATE " + schema.table("meta") + " SET claims = claims + 1");
    }

    @Override
    public void writeFormat() throws SQLException {
        sql.run("UPDATE " + schema.table("meta") + " SET format = " + Migrator.FORMAT);
    }

    @Override
    public boolean mayPass(SQLException failure) {
        return RawConnection.isBusy(failure);
    }
}
