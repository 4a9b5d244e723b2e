package dev.observer.internal.postgres.driver;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.SystemTables;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.support.ConfigurationException;
import java.sql.SQLException;
import java.util.List;

/**
 * Who and where the application's connections are.
 *
 * @param user the name that logged in
 * @param role the role that it acts as
 * @param database tells this database from every other
 */
public record Login(String user, String role, String database, String defaultSchema, String searchPath) {

    public static Login of(Queries queries) throws SQLException {
        return queries.one(
                """
                SELECT session_user, current_user,
                       current_database() || '@' || date_part('epoch', pg_postmaster_start_time()),
                       current_schema(), current_setting('search_path')""",
                row -> new Login(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4) != null ? row.getString(4) : firstNamed(row.getString(5)),
                        row.getString(5)));
    }

    // No schema of the path exists yet. Presumably the first migration creates it.
    private static String firstNamed(String searchPath) {
        return NamePattern.splitLists(List.of(searchPath)).stream()
                .flatMap(entry -> NamePattern.parse(entry).stream())
                .map(name -> name.quoted() ? name.text() : SqlText.fold(name.text()))
                .filter(name -> !name.equals("$user"))
                .findFirst()
                .orElse("public");
    }

    public String databaseName() {
        return database.substring(0, database.lastIndexOf('@'));
    }

    public Naming naming(String prefix) {
        return new Naming(defaultSchema, false, new SystemTables(prefix));
    }

    public void requireApartFrom(String prefix) {
        if (prefix.equals(defaultSchema) || (prefix.equals(role) && searchPath.contains("$user"))) {
            throw new ConfigurationException(
                    "observer.prefix is \"" + prefix
                            + "\", and a schema of that name is, or would become, the default schema of role \"" + role
                            + "\".",
                    "Choose another prefix, so that the application's tables do not end up among Observer's.");
        }
    }
}
