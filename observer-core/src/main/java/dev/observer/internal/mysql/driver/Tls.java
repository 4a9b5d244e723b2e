package dev.observer.internal.mysql.driver;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Objects;
import java.util.function.Consumer;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ResourceUtils;

/**
 * A JDBC connection's TLS settings, for a socket that the driver does not open.
 *
 * @param certificates the trusted ones in PEM form, or where they are
 * @param trusted null, as {@code certificates} is, to trust what the JVM trusts
 * @param own the client's key
 * @param acceptsProof whether a server may vouch for its certificate by the login's password, as MariaDB does for one of its own making
 */
public record Tls(
        Mode mode,
        @Nullable String certificates,
        @Nullable Store trusted,
        @Nullable Store own,
        boolean acceptsProof) {

    /** Named as Connector/J names them. */
    public enum Mode {
        DISABLED,
        PREFERRED,
        REQUIRED,
        VERIFY_CA,
        VERIFY_IDENTITY
    }

    /** A key store. */
    public record Store(String location, String type, String password, String keyPassword) {

        static @Nullable Store of(@Nullable String location, @Nullable String type, @Nullable String password) {
            return location == null || location.isEmpty()
                    ? null
                    : new Store(
                            location,
                            Objects.requireNonNullElse(type, KeyStore.getDefaultType()),
                            Objects.requireNonNullElse(password, ""),
                            Objects.requireNonNullElse(password, ""));
        }

        static @Nullable Store ofJvm() {
            return of(
                    System.getProperty("javax.net.ssl.keyStore"),
                    System.getProperty("javax.net.ssl.keyStoreType"),
                    System.getProperty("javax.net.ssl.keyStorePassword"));
        }

        Store withKeyPassword(@Nullable String other) {
            return other == null ? this : new Store(location, type, password, other);
        }

        private KeyStore load() throws IOException, GeneralSecurityException {
            try (InputStream in = ResourceUtils.getURL(location).openStream()) {
                KeyStore store = KeyStore.getInstance(type);
                store.load(in, password.isEmpty() ? null : password.toCharArray());
                return store;
            }
        }

        @Override
        public String toString() {
            return location;
        }
    }

    /** Puts TLS over a connected socket. The handshake is still to come, and tells {@code toProve} of a certificate that needs proof. */
    public SSLSocket over(Socket plain, String host, Consumer<X509Certificate> toProve)
            throws IOException, GeneralSecurityException {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keyManagers(), trustManagers(toProve), null);
        SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(plain, host, plain.getPort(), true);
        if (mode == Mode.VERIFY_IDENTITY) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
        }
        return socket;
    }

    private KeyManager @Nullable [] keyManagers() throws IOException, GeneralSecurityException {
        if (own == null) {
            return null;
        }
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(own.load(), own.keyPassword().toCharArray());
        return factory.getKeyManagers();
    }

    private TrustManager[] trustManagers(Consumer<X509Certificate> toProve)
            throws IOException, GeneralSecurityException {
        if (mode != Mode.VERIFY_CA && mode != Mode.VERIFY_IDENTITY) {
            return new TrustManager[] {new EncryptionOnly()};
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(certificates != null ? storeOf(certificates) : trusted != null ? trusted.load() : null);
        TrustManager[] managers = factory.getTrustManagers();
        return acceptsProof && managers[0] instanceof X509ExtendedTrustManager byDefault
                ? new TrustManager[] {new DeferringTrust(byDefault, toProve)}
                : managers;
    }

    private static KeyStore storeOf(String pem) throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        try (InputStream in = pem.startsWith("-----BEGIN")
                ? new ByteArrayInputStream(pem.getBytes(StandardCharsets.US_ASCII))
                : ResourceUtils.getURL(pem).openStream()) {
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry("trusted-" + store.size(), certificate);
            }
        }
        return store;
    }

    /** For the modes in which the driver, too, accepts any certificate. */
    private static final class EncryptionOnly implements X509TrustManager {

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
