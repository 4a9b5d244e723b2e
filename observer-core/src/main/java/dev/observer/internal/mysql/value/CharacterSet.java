package dev.observer.internal.mysql.value;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Reads the text of one of the server's character sets. */
@FunctionalInterface
public interface CharacterSet {

    /** The name under which bytes are no text. */
    String BINARY = "binary";

    CharacterSet UTF8 = (in, length) -> in.utf8(length);

    String read(Bytes in, int length);

    /** Null if Java has none like it. */
    static @Nullable CharacterSet named(String name) {
        String java = switch (name) {
            case "utf8", "utf8mb3", "utf8mb4" -> "UTF-8";
            case "latin1" -> "windows-1252";
            case "latin2",
                    "latin5",
                    "greek",
                    "hebrew",
                    "ascii",
                    "big5",
                    "gbk",
                    "gb2312",
                    "gb18030",
                    "sjis",
                    "tis620",
                    "cp850",
                    "cp852",
                    "cp866",
                    "cp1250",
                    "cp1251",
                    "cp1256",
                    "cp1257",
                    "macroman" -> name;
            case "latin7" -> "ISO-8859-13";
            case "koi8r" -> "KOI8-R";
            case "koi8u" -> "KOI8-U";
            case "macce" -> "x-MacCentralEurope";
            case "ucs2", "utf16" -> "UTF-16BE";
            case "utf16le" -> "UTF-16LE";
            case "utf32" -> "UTF-32BE";
            case "cp932" -> "windows-31j";
            case "ujis" -> "EUC-JP";
            case "eucjpms" -> "x-eucJP-Open";
            case "euckr" -> "x-windows-949";
            default -> null;
        };
        if (java == null || !Charset.isSupported(java)) {
            return null;
        }
        Charset charset = Charset.forName(java);
        return name.equals("latin1") ? latin1(charset) : (in, length) -> in.text(length, charset);
    }

    /** The server's has control characters in the five places that the code page leaves empty. */
    private static CharacterSet latin1(Charset codePage) {
        char[] table = new char[256];
        for (int i = 0; i < table.length; i++) {
            char mapped = new String(new byte[] {(byte) i}, codePage).charAt(0);
            table[i] = mapped == '\uFFFD' ? (char) i : mapped;
        }
        return (in, length) -> {
            Bytes bytes = in.slice(length);
            char[] text = new char[length];
            for (int i = 0; i < length; i++) {
                text[i] = table[bytes.u8()];
            }
            return new String(text);
        };
    }
}
