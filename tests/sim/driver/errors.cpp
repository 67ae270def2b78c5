#include "driver/errors.hpp"

#include "driver/entry.hpp"

namespace kernscope::sim {
namespace {

#define ERROR_TEXT(driver, runtime, text) \
  ErrorText {                             \
    driver, #driver, #runtime, text       \
  }

constexpr ErrorText errors[] = {
    ERROR_TEXT(CUDA_SUCCESS, cudaSuccess, "no error"),
    ERROR_TEXT(CUDA_ERROR_INVALID_VALUE, cudaErrorInvalidValue, "invalid argument"),
    ERROR_TEXT(CUDA_ERROR_OUT_OF_MEMORY, cudaErrorMemoryAllocation, "out of memory"),
    ERROR_TEXT(CUDA_ERROR_NOT_INITIALIZED, cudaErrorInitializationError, "initialization error"),
    ERROR_TEXT(CUDA_ERROR_DEINITIALIZED, cudaErrorCudartUnloading, "driver shutting down"),
    ERROR_TEXT(CUDA_ERROR_NO_DEVICE, cudaErrorNoDevice, "no CUDA-capable device is detected"),
    ERROR_TEXT(CUDA_ERROR_INVALID_DEVICE, cudaErrorInvalidDevice, "invalid device ordinal"),
    ERROR_TEXT(CUDA_ERROR_INVALID_IMAGE, cudaErrorInvalidKernelImage, "the module is not PTX text"),
    ERROR_TEXT(CUDA_ERROR_INVALID_CONTEXT, cudaErrorDeviceUninitialized, "invalid device context"),
    ERROR_TEXT(CUDA_ERROR_INVALID_HANDLE, cudaErrorInvalidResourceHandle,
               "invalid resource handle"),
    ERROR_TEXT(CUDA_ERROR_ILLEGAL_STATE, cudaErrorIllegalState, "not possible in this state"),
    ERROR_TEXT(CUDA_ERROR_NOT_FOUND, cudaErrorSymbolNotFound, "named symbol not found"),
    ERROR_TEXT(CUDA_ERROR_NOT_READY, cudaErrorNotReady, "device not ready"),
    ERROR_TEXT(CUDA_ERROR_CONTEXT_IS_DESTROYED, cudaErrorContextIsDestroyed,
               "context is destroyed"),
    ERROR_TEXT(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, cudaErrorHostMemoryAlreadyRegistered,
               "already pinned"),
    ERROR_TEXT(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, cudaErrorStreamCaptureUnsupported,
               "not allowed during a capture"),
    ERROR_TEXT(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, cudaErrorStreamCaptureInvalidated,
               "an earlier error spoiled the capture"),
    ERROR_TEXT(CUDA_ERROR_STREAM_CAPTURE_MERGE, cudaErrorStreamCaptureMerge,
               "two captures would merge"),
    ERROR_TEXT(CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, cudaErrorStreamCaptureUnmatched,
               "the capture began in another stream"),
    ERROR_TEXT(CUDA_ERROR_STREAM_CAPTURE_UNJOINED, cudaErrorStreamCaptureUnjoined,
               "a forked stream was not joined"),
    ERROR_TEXT(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, cudaErrorStreamCaptureImplicit,
               "the legacy stream would wait for a capture"),
    ERROR_TEXT(CUDA_ERROR_CAPTURED_EVENT, cudaErrorCapturedEvent,
               "the event was recorded in a capture"),
};

CUresult describe(CUresult code, const char* ErrorText::*field, const char** answer) {
  const ErrorText* error = find_error(code);
  give(answer, error ? error->*field : nullptr);
  return error ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

const ErrorText* find_error(int code) {
  for (const ErrorText& error : errors) {
    if (error.code == code) return &error;
  }
  return nullptr;
}

DRIVER_QUERY(cuGetErrorName) {
  return describe(p.error, &ErrorText::driver_name, p.pStr);
}

DRIVER_QUERY(cuGetErrorString) {
  return describe(p.error, &ErrorText::text, p.pStr);
}

}  // namespace kernscope::sim
