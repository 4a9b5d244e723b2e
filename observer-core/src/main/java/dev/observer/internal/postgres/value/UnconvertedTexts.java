package dev.observer.internal.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.observer.internal.dialect.MisreadValueException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks a text that goes to the server as it is. The server would guess at some, and cut others short, with no error. */
final class UnconvertedTexts {

    private static final Pattern TIME_TYPE =
            Pattern.compile("((?:date|time|timestamp)(?:tz)?)(\\[.])*|(?:date|ts|tstz)(?:multi)?range(\\[.])*");
    private static final Pattern BETWEEN_ELEMENTS = Pattern.compile("^\\s*\\[[-\\d:\\[\\]]*]=|[{}\\[\\](),\"\\\\]");

    private static final String MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
    private static final String DATE = "(\\d{4,}[-/.]\\d\\d?[-/.]\\d\\d?|\\d{8}|([a-z]{3}, )?(\\d\\d?[ -]" + MONTH + "|"
            + MONTH + " \\d\\d?,?)[ -]\\d{4})";
    private static final String CLOCK = "(\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?( ?[ap]m)?|\\d{6}(\\.\\d+)?)";

    /** It means one time, whatever the day, the server's DateStyle and its abbreviations of zones are. */
    private static final Pattern CERTAIN = Pattern.compile(
            "|null|empty|[+-]?infinity|(" + DATE + "([ t]+" + CLOCK + ")?|" + CLOCK + ")"
                    + " ?(z|utc|gmt|[+-]00(:?00)?|(?<zone>[+-]\\d\\d?(:?\\d\\d){0,2}|[a-z]+/[a-z_/-]+))?( bc)?",
            Pattern.CASE_INSENSITIVE);

    private static final Map<String, Integer> MOST_BYTES = Map.of("name", 63, "char", 1);

    private UnconvertedTexts() {}

    static String checked(String type, String text) {
        Matcher time = type.startsWith("text") ? null : TIME_TYPE.matcher(type);
        if (time != null && time.matches()) {
            boolean single = type.equals(time.group(1));
            for (String element : single ? new String[] {text} : BETWEEN_ELEMENTS.split(text, -1)) {
                requireCertain(element, type.contains("tz"));
            }
        }
        Integer most = MOST_BYTES.get(type);
        // The server spells a "char" beyond ASCII in octal.
        if (most != null && text.getBytes(UTF_8).length > most && !text.matches("\\\\[0-3][0-7]{2}")) {
            throw new MisreadValueException("would cut a text short. Make it a text column.");
        }
        return text;
    }

    private static void requireCertain(String text, boolean keepsZone) {
        Matcher time = CERTAIN.matcher(text.strip());
        if (!time.matches() || (time.group("zone") != null && !keepsZone)) {
            throw new MisreadValueException("would have to guess which time a text means."
                    + " Store the value in ISO 8601, or make it a text column.");
        }
    }
}
