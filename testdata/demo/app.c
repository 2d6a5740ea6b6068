// SPDX-License-Identifier: GPL-2.0
/* The demo's program. Its next release, -DUPGRADED, has other functions at the same addresses. */
#ifdef UPGRADED
#define parse_request	rotate_logs
#define send_reply	collect_garbage
#endif

static volatile unsigned long sink;

void parse_request(long n)
{
	while (n--)
		sink += n;
}

void send_reply(long n)
{
	while (n--)
		sink += n;
}

int main(void)
{
	parse_request(150000000);
	send_reply(50000000);
	return 0;
}
