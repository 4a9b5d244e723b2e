package dev.observer.internal.sqlite.durable;

import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.sql.Splitter;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import dev.observer.internal.state.Migrator;
import dev.observer.internal.state.OwnSchema;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** The names and the scripts of Observer's tables in the database file. */
public final class SqliteSchema implements OwnSchema {

    private static final Pattern CREATED = Pattern.compile("CREATE TABLE IF NOT EXISTS main\\.\"([^\"]+)\"");

    private final Names names;
    private final String script;

    public SqliteSchema(Names names) {
        this.names = names;
        this.script = String.join("\n", Migrator.scripts(SqliteSchema.class, 1))
                .replace("@prefix@", names.prefix())
                .replace("@mark@", Names.MARK);
    }

    Names names() {
        return names;
    }

    @Override
    public String table(String name) {
        String plain = names.prefix() + "_" + name;
        return SqlText.quote("main", names.stored().contains(plain) ? plain : names.prefix() + "$" + name);
    }

    @Override
    public String table(MessageTable table) {
        return SqlText.quote("main", table.name(names.prefix()));
    }

    /** Those of all formats. */
    List<SqlStatement> statements() {
        return new Splitter(SqliteSyntax.SYNTAX).split(script);
    }

    /** The names of all tables that the scripts make. */
    List<String> tables() {
        return CREATED.matcher(script).results().map(found -> found.group(1)).toList();
    }

    /** The statements that make the tables of messages, and nothing else. */
    public List<String> messageDefinitions() {
        return statements().stream()
                .filter(statement -> statement.verb().equals("create"))
                .map(SqlStatement::text)
                .filter(text -> Arrays.stream(MessageTable.values())
                        .anyMatch(table -> text.contains(SqlText.quote(table.name(names.prefix())))))
                .toList();
    }
}
