/** An internal error of the oracle, as opposed to a rejection of the case by Spark. */
final class OracleException extends RuntimeException {
  OracleException(String message, Throwable cause) {
    super(cause == null ? message : message + ": " + cause, cause);
  }
}
