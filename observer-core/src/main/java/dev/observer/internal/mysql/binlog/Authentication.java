package dev.observer.internal.mysql.binlog;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.network.ClientCapabilities;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import dev.observer.internal.mysql.driver.Endpoint;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.cert.X509Certificate;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import javax.crypto.Cipher;
import org.jspecify.annotations.Nullable;

/**
 * One login. The client library's own encodes the password in the platform's character set, and drops the answer in which
 * MariaDB vouches for its certificate.
 */
final class Authentication {

    /** {@code utf8mb4_general_ci}, which every server has. */
    static final int COLLATION = 45;

    private static final String NATIVE = "mysql_native_password";
    private static final String SHA2 = "caching_sha2_password";
    private static final String CLEAR = "mysql_clear_password";
    private static final int SEED_BYTES = 20;
    private static final int MORE_DATA = 1;
    private static final byte ASK_FOR_KEY = 2;
    private static final int CACHED = 3;

    private final PacketChannel channel;
    private final String user;
    private final byte[] password;
    private final @Nullable X509Certificate toProve;

    /** Nothing that gives the password away is sent to a server whose certificate is {@code toProve}. */
    Authentication(PacketChannel channel, Endpoint endpoint, @Nullable X509Certificate toProve) {
        this.channel = channel;
        this.user = endpoint.user();
        this.password = endpoint.password().getBytes(endpoint.passwordCharset());
        this.toProve = toProve;
    }

    void logIn(GreetingPacket greeting) throws IOException, GeneralSecurityException {
        byte[] firstSeed = greeting.getScramble().getBytes(US_ASCII);
        byte[] seed = firstSeed;
        String method = SHA2.equals(greeting.getPluginProvidedData()) ? SHA2 : NATIVE;
        byte[] answer = ask(introduction(method, response(method, seed)));
        if ((answer[0] & 0xff) == BinlogConnection.END) {
            method = new String(answer, 1, answer.length - 1, US_ASCII).split("\0", 2)[0];
            seed = Arrays.copyOfRange(answer, method.length() + 2, method.length() + 2 + SEED_BYTES);
            answer = ask(response(method, seed));
        }
        if (method.equals(SHA2) && answer[0] == MORE_DATA) {
            answer = answer[1] == CACHED ? BinlogConnection.checked(channel.read()) : ask(wholePassword(seed));
        }
        if (answer[0] != 0) {
            throw new IOException("the server has not accepted the login");
        }
        if (toProve != null && !proves(answer, firstSeed, toProve)) {
            throw untrusted();
        }
    }

    private byte[] introduction(String method, byte[] response) {
        byte[] name = (user + '\0').getBytes(UTF_8);
        return ByteBuffer.allocate(34 + name.length + response.length + method.length())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(ClientCapabilities.LONG_FLAG
                        | ClientCapabilities.PROTOCOL_41
                        | ClientCapabilities.SECURE_CONNECTION
                        | ClientCapabilities.PLUGIN_AUTH
                        | (channel.isSSL() ? ClientCapabilities.SSL : 0))
                .putInt(0)
                .put((byte) COLLATION)
                .position(32)
                .put(name)
                .put((byte) response.length)
                .put(response)
                .put(method.getBytes(US_ASCII))
                .array();
    }

    private byte[] response(String method, byte[] seed) throws IOException, GeneralSecurityException {
        if (toProve != null && (password.length == 0 || !method.equals(NATIVE))) {
            throw untrusted();
        }
        if (method.equals(CLEAR) && channel.isSSL()) {
            return wholePassword(seed);
        }
        if (!method.equals(NATIVE) && !method.equals(SHA2)) {
            throw new IOException("the login's method is " + method + (method.equals(CLEAR) ? ", without TLS" : ""));
        }
        if (password.length == 0) {
            return password;
        }
        String algorithm = method.equals(NATIVE) ? "SHA-1" : "SHA-256";
        byte[] once = hash(algorithm, password);
        byte[] twice = hash(algorithm, once);
        return xor(once, method.equals(NATIVE) ? hash(algorithm, seed, twice) : hash(algorithm, twice, seed));
    }

    private byte[] wholePassword(byte[] seed) throws IOException, GeneralSecurityException {
        byte[] terminated = Arrays.copyOf(password, password.length + 1);
        if (channel.isSSL()) {
            return terminated;
        }
        byte[] pem = ask(new byte[] {ASK_FOR_KEY});
        byte[] key = Base64.getMimeDecoder().decode(new String(pem, US_ASCII).replaceAll("-----[A-Z ]+-----", ""));
        Cipher cipher = Cipher.getInstance("RSA/ECB/OAEPWithSHA-1AndMGF1Padding");
        cipher.init(Cipher.ENCRYPT_MODE, KeyFactory.getInstance("RSA").generatePublic(new X509EncodedKeySpec(key)));
        return cipher.doFinal(xor(terminated, seed));
    }

    /** The answer ends with a hash, in hexadecimal, that only a server that knows the password can tie to its certificate. */
    private boolean proves(byte[] answer, byte[] seed, X509Certificate certificate) throws GeneralSecurityException {
        byte[] proof = HexFormat.of()
                .withUpperCase()
                .formatHex(hash(
                        "SHA-256",
                        hash("SHA-1", hash("SHA-1", password)),
                        seed,
                        hash("SHA-256", certificate.getEncoded())))
                .getBytes(US_ASCII);
        return MessageDigest.isEqual(
                proof, Arrays.copyOfRange(answer, Math.max(0, answer.length - proof.length), answer.length));
    }

    private static IOException untrusted() {
        return new IOException(
                "the server's certificate is not trusted, and the server has not proved it by the password");
    }

    private byte[] ask(byte[] packet) throws IOException {
        channel.write(() -> packet);
        return BinlogConnection.checked(channel.read());
    }

    private static byte[] hash(String algorithm, byte[]... parts) throws GeneralSecurityException {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        Arrays.stream(parts).forEach(digest::update);
        return digest.digest();
    }

    private static byte[] xor(byte[] text, byte[] mask) {
        byte[] masked = new byte[text.length];
        for (int i = 0; i < text.length; i++) {
            masked[i] = (byte) (text[i] ^ mask[i % mask.length]);
        }
        return masked;
    }
}
