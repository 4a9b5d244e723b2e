package dev.observer.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.support.ConfigurationException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.DigestUtils;

/**
 * One entry of {@code observer.replicas}, checked.
 *
 * @param sourceId what this source's rows hold in {@code sourceColumn}; both are empty where it has the tables to itself
 * @param skipTriggers whether the target's triggers are kept from firing
 * @param flywayTable the history table whose versions must agree, or empty
 */
public record ReplicaSpec(
        String name,
        String url,
        @Nullable String username,
        @Nullable String password,
        TableFilter tables,
        List<ColumnPattern> excludedColumns,
        String sourceId,
        String sourceColumn,
        boolean overwrite,
        boolean skipTriggers,
        String flywayTable) {
    /** How the names of replicas' consumers start. */
    public static final String CONSUMER = "replica.";

    /** The options of a URL that choose the server, the database or the schema. */
    private static final Pattern LOCATING_OPTION = Pattern.compile(
            "(?<=[?&])(?:currentSchema|(?i:service|host|port|dbname|PGHOST|PGPORT|PGDBNAME))=[^&]*|search_path[^&]*");

    public ReplicaSpec {
        String property = "observer.replicas." + name;
        if (url.isBlank()) {
            throw new ConfigurationException(
                    property + ".url is not set.", "Set it to the JDBC URL of a SQLite or PostgreSQL database.");
        }
        if (tables.included().isEmpty()) {
            throw new ConfigurationException(
                    property + ".tables is not set.", "List the tables to push, by name or pattern.");
        }
        if (skipTriggers && url.startsWith("jdbc:sqlite:")) {
            throw new ConfigurationException(
                    property + ".target-triggers is skip, but SQLite has no way to skip triggers.",
                    "Remove the property, and drop the target's triggers that change replicated columns.");
        }
        if (sourceId.isEmpty() != sourceColumn.isEmpty()) {
            throw new ConfigurationException(
                    property + " has only one of source-id and source-column.",
                    "Set both where several sources push into one table, and otherwise neither.");
        }
    }

    public String property(String key) {
        return "observer.replicas." + name + "." + key;
    }

    public ConsumerSpec consumer() {
        return new ConsumerSpec(
                ConsumerSpec.Kind.REPLICA,
                CONSUMER + name,
                List.of(tables.withholding(excludedColumns)),
                true,
                null,
                destination());
    }

    /** Stands for where it writes. The login and the driver's other options are left out, since they may differ by instance. */
    private String destination() {
        String position = url.replaceAll("\\?.*", "").replaceAll("//[^/]*@", "//");
        List<String> options =
                LOCATING_OPTION.matcher(url).results().map(MatchResult::group).toList();
        List<String> columns =
                excludedColumns.stream().map(Object::toString).sorted().toList();
        return DigestUtils.md5DigestAsHex(List.of(position, options, sourceId, sourceColumn, columns)
                .toString()
                .getBytes(UTF_8));
    }

    // The URL may hold a password too.
    @Override
    public String toString() {
        return CONSUMER + name;
    }
}
