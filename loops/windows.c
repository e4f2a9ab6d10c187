// What the C library would supply.

#ifdef _WIN32
int DllMainCRTStartup(void *library, unsigned long reason, void *reserved) { return 1; }
#endif
